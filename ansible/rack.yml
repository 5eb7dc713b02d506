# What `doca-hil rack` plays. The command itself opens the session and writes the report.
- name: Name the machines
  hosts: all
  gather_facts: false
  strategy: linear
  tasks:
    - name: Name the machines
      ansible.builtin.import_role:
        name: doca_hil
        tasks_from: expect

- name: Test each machine at its own pace
  hosts: all
  gather_facts: false
  strategy: free  # noqa: run-once[play]
  tasks:
    - name: Test the machine
      ansible.builtin.import_role:
        name: doca_hil
        tasks_from: machine
