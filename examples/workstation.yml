# A server with a volume and a floating IP, behind a router. A second run changes nothing.
#
# usage: OS_CLOUD=skerry ansible-playbook workstation.yml --extra-vars image_file=IMAGE.qcow2
- name: Build a workstation
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Image
      openstack.cloud.image:
        name: workstation
        filename: "{{ image_file }}"
        disk_format: qcow2
        container_format: bare
        tags: [example]

    - name: Network
      openstack.cloud.network:
        name: office

    - name: Subnet
      openstack.cloud.subnet:
        name: office
        network: office
        cidr: 10.20.0.0/24

    - name: Router
      openstack.cloud.router:
        name: office
        network: public
        interfaces: [office]

    - name: Security group
      openstack.cloud.security_group:
        name: ssh

    - name: Rule for SSH
      openstack.cloud.security_group_rule:
        security_group: ssh
        protocol: tcp
        port_range_min: 22
        port_range_max: 22
        remote_ip_prefix: 0.0.0.0/0

    - name: Volume
      openstack.cloud.volume:
        name: data
        size: 1

    - name: Server
      openstack.cloud.server:
        name: workstation
        image: workstation
        flavor_ram: 192
        network: office
        security_groups: [ssh]
        auto_ip: false

    - name: Volume on the server
      openstack.cloud.server_volume:
        server: workstation
        volume: data

    - name: Floating IP
      openstack.cloud.floating_ip:
        server: workstation
        network: public
        reuse: true
