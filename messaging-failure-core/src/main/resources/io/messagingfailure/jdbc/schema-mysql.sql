-- The tables of messaging-failure for MariaDB and MySQL, schema version 2. Times are epoch milliseconds.
-- A partition_id is the first 8 bytes of a SHA-256 over the group, the topic and the partition.
-- Keep the comments after each table: from them each server takes its own name for exact comparison of text.

-- The cluster_id and topic_id say which log next_offset is of, and former_logs where it stood in earlier ones.
-- A doubted_log waits for an operator's decision. A partition has vanished if its topic came back without it.
create table if not exists messaging_position (
    partition_id bigint not null primary key,
    group_id text not null,
    topic varchar(255) not null,
    partition_no integer not null,
    token varchar(255) not null,
    topic_id varchar(255),
    owner text,
    fence bigint not null,
    next_offset bigint not null,
    next_seq bigint not null,
    guard_mark bigint not null,
    guard_streak integer not null,
    suspended_millis bigint not null,
    guard_released boolean default false not null,
    guard_balance bigint default 0 not null,
    guard_debt integer default 0 not null,
    guard_spent integer default 0 not null,
    guard_keys_fail boolean default false not null,
    crashes integer not null,
    cluster_id varchar(255),
    former_logs text,
    doubted_log text,
    vanished boolean default false not null
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- The inbox can be written for every record, so it has no index but its primary key.
create table if not exists messaging_inbox (
    partition_id bigint not null,
    seq bigint not null,
    winner_seq bigint not null,
    dead_letter_id bigint not null,
    received_at bigint not null,
    due_at bigint not null,
    key_hash bigint,
    record_offset bigint not null,
    record_timestamp bigint not null,
    partition_no integer not null,
    size integer not null,
    failures integer not null,
    retries integer not null,
    transient_retries integer not null,
    transient_millis bigint default 0 not null,
    strikes integer not null,
    failed boolean not null,
    alone boolean not null,
    counted boolean not null,
    standing varchar(16) default 'NONE' not null,
    failure_code varchar(32) default '' not null,
    append_time boolean not null,
    state varchar(8) not null,
    group_id text not null,
    topic varchar(255) not null,
    handler varchar(255) not null,
    record_key longblob,
    record_value longblob,
    headers longblob not null,
    failed_at bigint,
    exception_type varchar(255),
    root_cause_type varchar(255),
    frame varchar(255),
    exception_message text,
    stack_trace mediumtext,
    primary key (partition_id, seq)
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- A kind_id is a hash of group_id, topic, handler, exception_type, root_cause_type and frame.
create table if not exists messaging_dead_letter (
    id bigint not null auto_increment primary key,
    partition_id bigint not null,
    seq bigint not null,
    winner_seq bigint not null,
    kind_id bigint not null,
    failed_at bigint not null,
    key_hash bigint,
    record_offset bigint not null,
    record_timestamp bigint not null,
    partition_no integer not null,
    size integer not null,
    attempts integer not null,
    replays integer not null,
    append_time boolean not null,
    group_id text not null,
    topic varchar(255) not null,
    handler varchar(255) not null,
    exception_type varchar(255) not null,
    root_cause_type varchar(255) not null,
    frame varchar(255) not null,
    record_key longblob,
    record_value longblob,
    headers longblob not null,
    exception_message text,
    stack_trace mediumtext not null,
    index by_order (partition_id, winner_seq),
    index by_kind (kind_id, failed_at),
    index by_key (key_hash, failed_at)
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- The keys that have dead letters which no later message has overtaken: those with a winner_seq of first_seq or more.
create table if not exists messaging_failed_key (
    partition_id bigint not null,
    key_hash bigint not null,
    first_seq bigint not null,
    last_seq bigint not null,
    primary key (partition_id, key_hash)
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- The dead letters that are being replayed: QUEUED (an operator has asked) or TAKEN (the replay has an inbox row).
-- The action_id is the audit row of the request.
create table if not exists messaging_replay (
    dead_letter_id bigint not null primary key,
    partition_id bigint not null,
    seq bigint not null,
    winner_seq bigint not null,
    action_id bigint not null,
    size integer not null,
    include_overtaken boolean default false not null,
    state varchar(8) not null,
    index by_state (state, partition_id, winner_seq)
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- What happened to a dead letter: FAILED, with the replay that followed, EDITED or DISCARDED. The rows outlive it.
create table if not exists messaging_history (
    id bigint not null auto_increment primary key,
    dead_letter_id bigint not null,
    partition_id bigint not null,
    at bigint not null,
    action varchar(16) not null,
    action_id bigint,
    attempts integer,
    exception_type varchar(255),
    root_cause_type varchar(255),
    frame varchar(255),
    exception_message text,
    previous_value longblob,
    index by_dead_letter (dead_letter_id, id),
    index by_age (partition_id, at)
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- The outbox: records that have yet to reach Kafka. One that Kafka has refused has its key_hash in refused_key.
create table if not exists messaging_outgoing (
    id bigint not null auto_increment primary key,
    key_hash bigint not null,
    size bigint not null,
    sent_at bigint not null,
    record_timestamp bigint,
    refused_key bigint,
    error_at bigint,
    partition_no integer,
    outbox varchar(255) not null,
    topic varchar(255) not null,
    dead_letter_of varchar(255),
    error_type varchar(255),
    error_message text,
    record_key longblob,
    record_value longblob,
    headers longblob not null,
    index by_topic (outbox, topic, id),
    index by_refusal (refused_key)
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- Which instance publishes a topic of the outbox, and the last error in doing so.
create table if not exists messaging_outgoing_topic (
    outbox varchar(255) not null,
    topic varchar(255) not null,
    holder varchar(64),
    held_until bigint not null,
    error_at bigint,
    error_type varchar(255),
    error_message text,
    primary key (outbox, topic)
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- What operators did. Of the affected dead letters of a replay, some failed again, were cancelled or were overtaken.
-- An action that is pending has more to do, and was last at work at active_at. The columns after that steer a replay.
-- The applications that see the group see the row.
create table if not exists messaging_audit (
    id bigint not null auto_increment primary key,
    at bigint not null,
    actor varchar(255) not null,
    action varchar(16) not null,
    group_id text,
    target text not null,
    affected bigint not null,
    failed_again bigint not null,
    cancelled bigint not null,
    overtaken bigint default 0 not null,
    request_id varchar(64),
    pending bigint default 0 not null,
    active_at bigint default 0 not null,
    per_second integer default 0 not null,
    paced_until bigint default 0 not null,
    may_stop boolean default false not null,
    tried bigint default 0 not null,
    tried_in_vain bigint default 0 not null,
    stopped varchar(16),
    failed_with text,
    bypassed text
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- What operators have asked of a handler, where handler_id is a hash of the group and the handler.
-- What it reads, where that hash also covers the application.
create table if not exists messaging_handler (
    handler_id bigint not null primary key,
    group_id text not null,
    handler varchar(255) not null,
    topics text,
    topic_pattern text,
    seen_at bigint,
    application text,
    paused boolean not null,
    paused_by varchar(255),
    paused_at bigint,
    resumes bigint not null,
    releases bigint not null,
    revision bigint not null,
    replay_overtaken boolean default false not null,
    requests text
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- For deduplication. An id is the first 16 bytes of the SHA-256 of the message id, xor those of the group.
create table if not exists messaging_message_id (
    id binary(16) not null primary key,
    expires_at bigint not null,
    index by_expiry (expires_at)
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

create table if not exists messaging_schema (
    version integer not null primary key
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

insert into messaging_schema (version) select 2 from dual where not exists (select 1 from messaging_schema);
