# The work goes on apart from the connection. Each call returns within seconds, and may be repeated.
- name: Follow the machine
  ansible.builtin.raw: "{{ doca_hil_machine.command }} poll {{ doca_hil_stage }}"
  args:
    executable: /bin/sh
  register: doca_hil_said
  until: >-
    doca_hil_said.rc != 0 or
    lookup('ansible.builtin.pipe', doca_hil_step ~ ' heard ' ~ doca_hil_stage ~ ' -- ' ~ (doca_hil_said.stdout[-8000:] | urlencode | quote)) == 'true'
  retries: 1000000
  delay: 0
  changed_when: false
  timeout: "{{ doca_hil_step_seconds if doca_hil_stage == 'pack' else doca_hil_patience }}"
  ignore_errors: true
  ignore_unreachable: true

- name: Connect again
  ansible.builtin.include_tasks: reconnect.yml
  when: doca_hil_said.rc | default(1) != 0
