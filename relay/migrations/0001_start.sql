-- For SQLite and PostgreSQL alike. Times are Unix seconds; digests are SHA-256 in hex.

-- One row. It rises with each change to athletes, tokens and agents, which a relay keeps in memory.
create table directory (
    revision bigint not null
);
insert into directory (revision) values (0);

create table athletes (
    id text primary key,
    name text not null unique,
    time_zone text,
    ftp_w double precision,
    threshold_speed_kmh double precision
);

create table tokens (
    id text primary key,
    athlete_id text not null references athletes (id) on delete cascade,
    name text not null,
    secret_sha256 text not null unique,
    scopes text not null,
    expires_at bigint not null
);

create table agents (
    id text primary key,
    name text not null,
    -- The address in its latest enrolment code.
    url text not null,
    code_sha256 text not null unique,
    code_expires_at bigint not null,
    code_used boolean not null,
    credential_sha256 text unique
);

create table agent_athletes (
    agent_id text not null references agents (id) on delete cascade,
    athlete_id text not null references athletes (id) on delete cascade,
    primary key (agent_id, athlete_id)
);

create table workouts (
    athlete_id text not null references athletes (id) on delete cascade,
    id text not null,
    document text not null,
    primary key (athlete_id, id)
);

create table activities (
    athlete_id text not null references athletes (id) on delete cascade,
    id text not null,
    type text not null,
    started_at bigint not null,
    -- Outlives the agent, so it is no foreign key.
    agent_id text,
    sha256 text not null,
    -- JSON: what the file says of itself, and then what was worked out from it.
    facts text not null,
    analysis_version bigint not null,
    figures text not null,
    laps text not null,
    primary key (athlete_id, id)
);
create index activities_by_time on activities (athlete_id, started_at);
create index activities_by_agent on activities (agent_id, id);

create table activity_files (
    athlete_id text not null,
    activity_id text not null,
    format text not null,
    content bytea not null,
    primary key (athlete_id, activity_id, format),
    foreign key (athlete_id, activity_id) references activities (athlete_id, id) on delete cascade
);

-- A recording on its way. Whose it is cannot be told until it is whole.
create table upload_chunks (
    agent_id text not null references agents (id) on delete cascade,
    sha256 text not null,
    start bigint not null,
    content bytea not null,
    received_at bigint not null,
    primary key (agent_id, sha256, start)
);

create table audit (
    athlete_id text not null references athletes (id) on delete cascade,
    called_at bigint not null,
    client text not null,
    tool text not null,
    -- The ids of the agents that were commanded, with spaces between.
    agents text not null,
    outcome text not null
);
create index audit_by_time on audit (called_at);
