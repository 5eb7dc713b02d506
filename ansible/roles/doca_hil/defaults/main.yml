# docs/rack.md describes these.

# For each machine.
doca_hil_arguments: []
doca_hil_rig: ""
doca_hil_environment: {}
doca_hil_folder: /var/tmp
doca_hil_patience: 300
doca_hil_step_seconds: 900
doca_hil_reconnects: 15

# For a playbook of your own. Paths are on the controller, and relative to the playbook.
doca_hil_program: doca-hil
doca_hil_out: doca-hil-rack
doca_hil_options: []
doca_hil_must_pass: true

# Arm sides often share an address behind their hosts, and Ansible would then reach them all through one connection.
doca_hil_connection: "{{ inventory_hostname }} {{ ansible_host | default('') }} {{ ansible_user | default('') }}"
ansible_control_path: "%(directory)s/{{ (doca_hil_connection | hash('sha1'))[:16] }}"  # noqa: var-naming
