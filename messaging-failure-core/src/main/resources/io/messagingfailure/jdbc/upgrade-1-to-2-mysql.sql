-- Upgrades the tables of messaging-failure for MariaDB and MySQL from schema version 1 to 2.
-- Each statement does nothing if its work is done, so the script can run again, also after a crash half-way.

-- This comes first, because it stops the instances of the previous release, which do not record what is overtaken.
-- MySQL cannot alter a table with "if exists", so each change is chosen first and then run.
set @step = if(exists (select 1 from information_schema.columns
    where table_schema = database() and table_name = 'messaging_position' and column_name = 'version'),
    'alter table messaging_position rename column version to fence', 'do 0');
prepare step from @step;
execute step;

-- The keys that have dead letters which no later message has overtaken: those with a winner_seq of first_seq or more.
create table if not exists messaging_failed_key (
    partition_id bigint not null,
    key_hash bigint not null,
    first_seq bigint not null,
    last_seq bigint not null,
    primary key (partition_id, key_hash)
) engine = InnoDB row_format = dynamic character set utf8mb4
    /*M!100202 collate utf8mb4_nopad_bin */ /*!80017 collate utf8mb4_0900_bin */;

-- Version 1 did not record what was overtaken, so only the dead letters that hold their key are known not to be.
insert into messaging_failed_key (partition_id, key_hash, first_seq, last_seq)
select i.partition_id, i.key_hash, min(i.seq), max(i.seq) from messaging_inbox i
left join messaging_failed_key f on f.partition_id = i.partition_id and f.key_hash = i.key_hash
where i.state = 'HELD' and f.key_hash is null and not exists (select 1 from messaging_schema where version > 1)
group by i.partition_id, i.key_hash;

set @step = if(not exists (select 1 from information_schema.columns
    where table_schema = database() and table_name = 'messaging_replay' and column_name = 'include_overtaken'),
    'alter table messaging_replay add column include_overtaken boolean default false not null', 'do 0');
prepare step from @step;
execute step;

set @step = if(not exists (select 1 from information_schema.columns
    where table_schema = database() and table_name = 'messaging_audit' and column_name = 'overtaken'),
    'alter table messaging_audit add column overtaken bigint default 0 not null', 'do 0');
prepare step from @step;
execute step;

set @step = if(not exists (select 1 from information_schema.columns
    where table_schema = database() and table_name = 'messaging_handler' and column_name = 'replay_overtaken'),
    'alter table messaging_handler add column replay_overtaken boolean default false not null', 'do 0');
prepare step from @step;
execute step;

set @step = if(not exists (select 1 from information_schema.columns
    where table_schema = database() and table_name = 'messaging_audit' and column_name = 'request_id'),
    'alter table messaging_audit add (request_id varchar(64), pending bigint default 0 not null, active_at bigint default 0 not null, per_second integer default 0 not null, paced_until bigint default 0 not null, may_stop boolean default false not null, tried bigint default 0 not null, tried_in_vain bigint default 0 not null, stopped varchar(16), failed_with text, bypassed text)', 'do 0');
prepare step from @step;
execute step;

set @step = if(not exists (select 1 from information_schema.columns
    where table_schema = database() and table_name = 'messaging_handler' and column_name = 'requests'),
    'alter table messaging_handler add (requests text)', 'do 0');
prepare step from @step;
execute step;

set @step = if(not exists (select 1 from information_schema.columns
    where table_schema = database() and table_name = 'messaging_position' and column_name = 'cluster_id'),
    'alter table messaging_position add (cluster_id varchar(255), former_logs text, doubted_log text, vanished boolean default false not null, guard_released boolean default false not null, guard_balance bigint default 0 not null, guard_debt integer default 0 not null, guard_spent integer default 0 not null, guard_keys_fail boolean default false not null)', 'do 0');
prepare step from @step;
execute step;

set @step = if(not exists (select 1 from information_schema.columns
    where table_schema = database() and table_name = 'messaging_inbox' and column_name = 'transient_millis'),
    'alter table messaging_inbox add (transient_millis bigint default 0 not null, standing varchar(16) default ''NONE'' not null, failure_code varchar(32) default '''' not null)', 'do 0');
prepare step from @step;
execute step;

deallocate prepare step;

-- The outbox table of version 1 stays, for the copies of dead letters that wait in it. The application moves them.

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

update messaging_schema set version = 2 where version = 1;
