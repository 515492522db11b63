-- No key, so that a payment applied twice would show as two rows.
create table if not exists applied (id int not null, cents bigint not null);
