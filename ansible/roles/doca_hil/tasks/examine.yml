- name: Prepare its request
  ansible.builtin.set_fact:
    doca_hil_machine: "{{ lookup('ansible.builtin.pipe', doca_hil_step ~ ' begin ' ~ (doca_hil_settings | to_json | urlencode)) | from_json }}"
    doca_hil_reached: false
    doca_hil_drops: 0
  vars:
    doca_hil_settings:
      address: "{{ ansible_host | default(inventory_hostname) | string }}"
      base: "{{ inventory_dir | default(playbook_dir, true) }}"
      arguments: "{{ doca_hil_arguments }}"
      rig: "{{ doca_hil_rig }}"
      environment: "{{ doca_hil_environment }}"
      folder: "{{ doca_hil_folder }}"
      patience: "{{ doca_hil_patience }}"

- name: Make a folder there
  ansible.builtin.raw: "{{ doca_hil_machine.make_folder }}"
  args:
    executable: /bin/sh
  register: doca_hil_said
  changed_when: false
  timeout: "{{ doca_hil_patience }}"
  ignore_errors: true
  ignore_unreachable: true

- name: Reach it
  ansible.builtin.fail:
    msg: "it cannot be reached, or has no usable {{ doca_hil_folder }}: {{ doca_hil_why }}"
  when: doca_hil_said.rc | default(1) != 0

- name: Note that it answers
  ansible.builtin.set_fact:
    doca_hil_reached: true

- name: Copy the program and the request
  ansible.builtin.copy:
    src: "{{ item.from }}"
    dest: "{{ item.to }}"
    mode: "{{ item.mode }}"
  loop: "{{ lookup('ansible.builtin.pipe', doca_hil_step ~ ' files -- ' ~ (doca_hil_said.stdout[-2000:] | urlencode | quote)) | from_json }}"
  changed_when: false
  timeout: "{{ doca_hil_step_seconds }}"
  ignore_unreachable: true

- name: Run doctor and plan
  ansible.builtin.raw: "{{ doca_hil_machine.command }} examine"
  args:
    executable: /bin/sh
  register: doca_hil_said
  changed_when: false
  timeout: "{{ doca_hil_step_seconds }}"
  ignore_errors: true
  ignore_unreachable: true

- name: Examine it
  ansible.builtin.fail:
    msg: "doca-hil did not run there: {{ doca_hil_why }}"
  when: doca_hil_said.rc | default(1) != 0

- name: Fetch the plan
  ansible.builtin.fetch:
    src: "{{ doca_hil_machine.findings.from }}"
    dest: "{{ doca_hil_machine.findings.to }}"
    flat: true
  changed_when: false
  timeout: "{{ doca_hil_step_seconds }}"
  ignore_unreachable: true

- name: Read the plan
  ansible.builtin.set_fact:
    doca_hil_noted: "{{ lookup('ansible.builtin.pipe', doca_hil_step ~ ' examined') }}"
