create table if not exists product (
    name        varchar(100) primary key,
    price_cents bigint not null
);

create table if not exists imported_order (
    id          varchar(100) primary key,
    customer    varchar(100) not null,
    product     varchar(100) not null,
    quantity    int not null,
    total_cents bigint not null
);

create table if not exists parcel_quote (
    id       varchar(100) primary key,
    customer varchar(100) not null,
    cents    bigint not null
);
