insert into product (name, price_cents)
select * from (values ('book', 1250), ('pen', 180), ('mug', 900)) as first_products
where not exists (select 1 from product);
