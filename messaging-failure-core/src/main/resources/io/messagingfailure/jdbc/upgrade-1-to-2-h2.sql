-- Upgrades the tables of messaging-failure for H2 from schema version 1 to 2.
-- Each statement does nothing if its work is done, so the script can run again, also after a crash half-way.

-- This comes first, because it stops the instances of the previous release, which do not record what is overtaken.
alter table messaging_position alter column if exists version rename to fence;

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
select i.partition_id, i.key_hash, min(i.seq), max(i.seq) from messaging_inbox i
left join messaging_failed_key f on f.partition_id = i.partition_id and f.key_hash = i.key_hash
where i.state = 'HELD' and f.key_hash is null and not exists (select 1 from messaging_schema where version > 1)
group by i.partition_id, i.key_hash;

alter table messaging_position add column if not exists cluster_id varchar(255);
alter table messaging_position add column if not exists former_logs varchar;
alter table messaging_position add column if not exists doubted_log varchar;
alter table messaging_position add column if not exists vanished boolean default false not null;
alter table messaging_position add column if not exists guard_released boolean default false not null;
alter table messaging_position add column if not exists guard_balance bigint default 0 not null;
alter table messaging_position add column if not exists guard_debt integer default 0 not null;
alter table messaging_position add column if not exists guard_spent integer default 0 not null;
alter table messaging_position add column if not exists guard_keys_fail boolean default false not null;
alter table messaging_inbox add column if not exists transient_millis bigint default 0 not null;
alter table messaging_inbox add column if not exists standing varchar(16) default 'NONE' not null;
alter table messaging_replay add column if not exists include_overtaken boolean default false not null;
alter table messaging_audit add column if not exists overtaken bigint default 0 not null;
alter table messaging_handler add column if not exists replay_overtaken boolean default false not null;

update messaging_schema set version = 2 where version = 1;
