# The steps on the controller are lookups, which cost far less than a module.
# Some versions of Ansible take a lookup's argument for a template, so all text goes through urlencode.
doca_hil_steps: "{{ doca_hil_program | quote }} rack step --session={{ doca_hil_session | urlencode }}"
doca_hil_step: "{{ doca_hil_steps }} machine --name={{ inventory_hostname | urlencode }}"
doca_hil_why: "{{ (doca_hil_said.stderr | default('', true) ~ doca_hil_said.stdout | default('', true)) or doca_hil_said.msg | default('') }}"
