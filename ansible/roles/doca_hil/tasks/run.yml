- name: Run the cases
  ansible.builtin.import_tasks: follow.yml
  vars:
    doca_hil_stage: run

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
  ignore_unreachable: true

- name: Read the record
  ansible.builtin.set_fact:
    doca_hil_noted: "{{ lookup('ansible.builtin.pipe', doca_hil_step ~ ' receive') }}"
