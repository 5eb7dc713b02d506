- name: Note which machines must answer
  ansible.builtin.set_fact:
    doca_hil_noted: "{{ lookup('ansible.builtin.pipe', doca_hil_steps ~ ' expect ' ~ (doca_hil_hosts | to_json | urlencode)) }}"
  vars:
    doca_hil_hosts:
      all: "{{ ansible_play_hosts_all }}"
      playing: "{{ ansible_play_batch }}"
  run_once: true  # noqa: run-once[task]
