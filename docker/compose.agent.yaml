# An agent, on the computer beside the equipment. BlueZ runs on the host.
name: spotter-agent

services:
  agent:
    build: { context: .., dockerfile: docker/agent.Dockerfile }
    image: spotter-agent
    restart: unless-stopped
    # The agent gives a belt 25 s to run down.
    stop_grace_period: 40s
    volumes:
      - agent:/data
      - /run/dbus:/run/dbus:ro
      - /etc/localtime:/etc/localtime:ro
    environment:
      DBUS_SYSTEM_BUS_ADDRESS: unix:path=/run/dbus/system_bus_socket
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  agent:
