- name: Wait for its turn
  ansible.builtin.include_tasks: follow.yml
  vars:
    doca_hil_stage: wait
  when: doca_hil_place.turn == doca_hil_turn and doca_hil_place.has_rivals

- name: Run in its turn
  ansible.builtin.include_tasks: run.yml
  when: doca_hil_place.turn == doca_hil_turn and lookup('ansible.builtin.pipe', doca_hil_step ~ ' may-run') == 'true'
