-- No key, so that a message applied twice would show as two rows.
create table if not exists payments (id int not null, turn serial);
create table if not exists refunds (id int not null, turn serial);
