- name: Pack the record
  ansible.builtin.import_tasks: follow.yml
  vars:
    doca_hil_stage: pack

- name: Fetch the record
  ansible.builtin.fetch:
    src: "{{ doca_hil_machine.record.from }}"
    dest: "{{ doca_hil_machine.record.to }}"
    flat: true
  changed_when: false
  timeout: "{{ doca_hil_step_seconds }}"
  register: doca_hil_fetched
  ignore_errors: true
  ignore_unreachable: true
