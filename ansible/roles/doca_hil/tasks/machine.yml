# Other machines wait for this one's steps, so no trouble may end its play before the last task.
- name: Test the machine
  block:
    - name: Examine it
      ansible.builtin.import_tasks: examine.yml

    - name: Learn its turn
      ansible.builtin.set_fact:
        doca_hil_place: "{{ lookup('ansible.builtin.pipe', doca_hil_step ~ ' place') | from_json }}"

    - name: Take its cards
      ansible.builtin.import_tasks: follow.yml
      vars:
        doca_hil_stage: hold
      when: doca_hil_place.holds

    # Every machine goes through every turn, which keeps their order under the linear strategy too.
    - name: Take turns
      ansible.builtin.include_tasks: turn.yml
      loop: "{{ range(doca_hil_place.turns) | list }}"
      loop_control:
        loop_var: doca_hil_turn

    - name: Keep its cards until their other sides are done
      ansible.builtin.include_tasks: follow.yml
      vars:
        doca_hil_stage: keep
      when: doca_hil_place.has_rivals

  rescue:
    - name: Note what went wrong
      ansible.builtin.set_fact:
        doca_hil_noted: "{{ lookup('ansible.builtin.pipe', doca_hil_step ~ ' trouble -- ' ~ (doca_hil_trouble[-2000:] | urlencode | quote)) }}"
      vars:
        doca_hil_trouble: "{{ ansible_failed_result.msg | default(ansible_failed_task.name) }}"

  always:
    - name: Remove all that was put there
      ansible.builtin.raw: "{{ lookup('ansible.builtin.pipe', doca_hil_step ~ ' removal') }}"
      args:
        executable: /bin/sh
      register: doca_hil_said
      changed_when: false
      timeout: "{{ doca_hil_patience }}"
      ignore_errors: true
      ignore_unreachable: true
      when: doca_hil_reached | default(false)

    - name: Let the others go on
      ansible.builtin.set_fact:
        doca_hil_noted: "{{ lookup('ansible.builtin.pipe', doca_hil_step ~ ' leave ' ~ (doca_hil_said.rc | default(1) == 0) | lower) }}"
