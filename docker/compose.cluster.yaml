# Two relays behind Caddy, on PostgreSQL and NATS. A file named .env beside this one gives SPOTTER_DOMAIN, and three
# secrets from `openssl rand -hex 32`: SPOTTER_CREDENTIALS_KEY, POSTGRES_PASSWORD and NATS_PASSWORD.
name: spotter-cluster

x-relay: &relay
  build: { context: .., dockerfile: docker/relay.Dockerfile }
  restart: unless-stopped
  depends_on:
    postgres: { condition: service_healthy }
    nats: { condition: service_started }
  env_file: .env
  environment:
    PUBLIC_URL: https://${SPOTTER_DOMAIN:?set SPOTTER_DOMAIN in docker/.env}
    DATABASE_URL: postgres://spotter:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in docker/.env}@postgres/spotter
    NATS_URL: nats://spotter:${NATS_PASSWORD:?set NATS_PASSWORD in docker/.env}@nats:4222
    SPOTTER_CREDENTIALS_KEY: ${SPOTTER_CREDENTIALS_KEY:?set SPOTTER_CREDENTIALS_KEY in docker/.env}
    SPOTTER_TRUSTED_PROXIES: 172.29.38.2
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  relay-1: *relay
  relay-2: *relay

  balancer:
    image: caddy:2
    restart: unless-stopped
    environment:
      SPOTTER_DOMAIN: ${SPOTTER_DOMAIN}
      SPOTTER_RELAYS: relay-1:38097 relay-2:38097
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "caddy:/data"]
    networks:
      default: { ipv4_address: 172.29.38.2 }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: spotter
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=spotter]
      interval: 5s

  nats:
    image: nats:2
    restart: unless-stopped
    command: [--user, spotter, --pass, "${NATS_PASSWORD}"]

networks:
  default:
    ipam:
      # The balancer's address is outside the range that is handed out.
      config: [{ subnet: 172.29.38.0/24, ip_range: 172.29.38.128/25 }]

volumes:
  caddy:
  postgres:
