- name: Open the folder of the run
  ansible.builtin.set_fact:
    doca_hil_session: "{{ lookup('ansible.builtin.pipe', doca_hil_open | map('string') | map('quote') | join(' ')) }}"
  vars:
    doca_hil_open: "{{ [doca_hil_program, 'rack', 'open', '--out', doca_hil_out] + doca_hil_options }}"
  run_once: true  # noqa: run-once[task]

- name: Name the machines
  ansible.builtin.import_tasks: expect.yml

- name: Test the machine
  ansible.builtin.import_tasks: machine.yml

- name: Write the report
  ansible.builtin.set_fact:
    doca_hil_result: "{{ lookup('ansible.builtin.pipe', doca_hil_steps ~ ' report') | from_json }}"
  run_once: true  # noqa: run-once[task]

- name: Judge the rack
  ansible.builtin.debug:
    msg: "{{ doca_hil_result.summary }}"
  failed_when: doca_hil_must_pass | bool and doca_hil_result.exit_code != 0
  run_once: true  # noqa: run-once[task]
