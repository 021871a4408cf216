# One relay, on SQLite. Its settings go in a file named .env beside this one.
name: spotter

services:
  relay:
    build: { context: .., dockerfile: docker/relay.Dockerfile }
    image: spotter-relay
    restart: unless-stopped
    env_file: .env
    environment:
      PUBLIC_URL: ${PUBLIC_URL:?set PUBLIC_URL in docker/.env, such as https://192.168.1.20:38097}
    ports: ["${PUBLISHED_PORT:-38097}:38097"]
    volumes: [relay:/data]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  relay:
