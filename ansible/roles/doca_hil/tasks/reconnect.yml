# A command that was cut off has no exit code, or that of ssh or of a signal.
- name: Follow it
  ansible.builtin.fail:
    msg: "it was lost: {{ doca_hil_why }}"
  when: doca_hil_said.rc | default(255) in range(1, 128) or doca_hil_drops | int >= doca_hil_reconnects | int

- name: Count the lost connection
  ansible.builtin.set_fact:
    doca_hil_drops: "{{ doca_hil_drops | int + 1 }}"
    doca_hil_reached: false
    doca_hil_noted: "{{ lookup('ansible.builtin.pipe', doca_hil_step ~ ' lost') }}"

- name: Wait for it to answer again
  ansible.builtin.wait_for_connection:
    timeout: "{{ doca_hil_machine.wait_seconds }}"
  timeout: "{{ doca_hil_machine.wait_seconds | int + 10 }}"
  register: doca_hil_waited
  ignore_errors: true
  ignore_unreachable: true

- name: Give it up
  ansible.builtin.fail:
    msg: "it stopped answering, and was not back within {{ doca_hil_machine.wait_seconds }} s"
  when: doca_hil_waited is failed or doca_hil_waited is unreachable

- name: Note that it answers
  ansible.builtin.set_fact:
    doca_hil_reached: true

- name: Go on
  ansible.builtin.include_tasks: follow.yml
