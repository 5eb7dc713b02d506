- name: Run the cases
  ansible.builtin.import_tasks: follow.yml
  vars:
    doca_hil_stage: run

- name: Fetch the record
  ansible.builtin.import_tasks: fetch.yml

- name: Fetch it again if the connection dropped
  ansible.builtin.include_tasks: fetch.yml
  when: doca_hil_fetched is failed or doca_hil_fetched is unreachable

- name: Read the record
  ansible.builtin.set_fact:
    doca_hil_noted: "{{ lookup('ansible.builtin.pipe', doca_hil_step ~ ' receive') }}"
