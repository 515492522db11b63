-- Upgrades the tables of messaging-failure for H2 from schema version 1 to 2.

-- This comes first, because it stops the instances of the previous release, which do not record what is overtaken.
alter table messaging_position rename column version to fence;

-- The keys that have dead letters which no later message has overtaken: those with a winner_seq of first_seq or more.
create table if not exists messaging_failed_key (
    partition_id bigint not null,
    key_hash bigint not null,
    first_seq bigint not null,
    last_seq bigint not null,
    primary key (partition_id, key_hash)
);

-- Version 1 did not record what was overtaken, so only the dead letters that hold their key are known not to be.
insert into messaging_failed_key (partition_id, key_hash, first_seq, last_seq)
select partition_id, key_hash, min(seq), max(seq) from messaging_inbox where state = 'HELD'
group by partition_id, key_hash;

alter table messaging_replay add column include_overtaken boolean default false not null;
alter table messaging_audit add column overtaken bigint default 0 not null;
alter table messaging_handler add column replay_overtaken boolean default false not null;

update messaging_schema set version = 2;
