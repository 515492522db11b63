package com.example.orders.demo;

import com.example.orders.importer.Order;
import com.example.orders.shipping.Parcel;
import com.example.orders.web.OrderSender;
import io.messagingfailure.local.LocalKafka;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.annotation.Profile;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Shows three kinds of failure and parallel calls on the first start, and says what to try next on every start. */
@Component
@Profile("demo")
class Tour implements ApplicationRunner {

    private static final Logger log = LoggerFactory.getLogger(Tour.class);

    private static final int PARCELS = 200;

    private final OrderSender sender;
    private final SimulatedWarehouse warehouse;
    private final SimulatedCarrier carrier;
    private final Progress progress;
    private final LocalKafka broker;
    private final Environment environment;

    Tour(
            OrderSender sender,
            SimulatedWarehouse warehouse,
            SimulatedCarrier carrier,
            Progress progress,
            LocalKafka broker,
            Environment environment) {
        this.sender = sender;
        this.warehouse = warehouse;
        this.carrier = carrier;
        this.progress = progress;
        this.broker = broker;
        this.environment = environment;
    }

    @Override
    public void run(ApplicationArguments arguments) {
        String data = environment.getRequiredProperty("demo.data");
        log.info("Kafka is on {}. Its data and PostgreSQL's are in {}.", broker.bootstrapServers(), data);
        if (progress.imported() == 0 && progress.deadLetters() == 0) {
            poison();
            retry();
            outage();
            slowService();
        } else {
            log.info("Kept from the last run. {} Delete {} to see the tour again.", progress, data);
        }
        invite("http://127.0.0.1:" + environment.getRequiredProperty("local.server.port"));
    }

    private void poison() {
        log.info("1. Poison: five orders, of which one has a quantity of 0.");
        sender.send(List.of(books(1), books(2), books(0), books(3), books(4)));
        await(() -> progress.imported() >= 4 && progress.deadLetters() >= 1);
        log.info("   Only that one was set aside. {}", progress);
    }

    private void retry() {
        log.info("2. Retry: one order, which finds the warehouse busy.");
        warehouse.beBusyOnce();
        sender.send(List.of(books(1)));
        await(() -> progress.imported() >= 5);
        log.info("   It waited in the inbox, and its retry succeeded. {}", progress);
    }

    private void outage() {
        log.info("3. Outage: three orders, while the warehouse is down.");
        int before = warehouse.refusals();
        warehouse.setDown(true);
        sender.send(List.of(books(1), books(2), books(3)));
        await(() -> warehouse.refusals() >= before + 2);
        warehouse.setDown(false);
        await(() -> progress.imported() >= 8);
        log.info("   The warehouse came back, and the importer went on by itself. {}", progress);
    }

    private void slowService() {
        log.info(
                "4. A slow service: {} parcels on one partition, and a carrier that takes {} ms for each.",
                PARCELS,
                SimulatedCarrier.DELAY.toMillis());
        long start = System.nanoTime();
        sender.sendParcels(IntStream.range(0, PARCELS)
                .mapToObj(i -> new Parcel(UUID.randomUUID().toString(), "customer-" + i % 100, 500))
                .toList());
        await(() -> progress.quoted() >= PARCELS);
        log.info(
                "   Quoted: {} in {} ms, with up to {} calls at once.",
                progress.quoted(),
                Duration.ofNanos(System.nanoTime() - start).toMillis(),
                carrier.mostAtOnce());
    }

    private void invite(String address) {
        log.info("""
                Ready. Ctrl-C stops it.

                The console is at URL/actuator/deadletters/console

                # Place an order. The products are book, pen and mug; any other, or a quantity of 0, makes a dead letter.
                curl URL/orders -H 'Content-Type: application/json' -d '{"customer":"ada","product":"book","quantity":2}'
                # Count the imported orders and the dead letters.
                curl URL/orders
                curl URL/actuator/deadletters
                # Make a flood of dead letters with two causes, then mend one so that its replay succeeds.
                curl -X POST URL/demo/flood -H 'Content-Type: application/json'
                curl -X POST URL/demo/fix -H 'Content-Type: application/json'
                # See the causes, replay the mended one, and discard the other.
                curl URL/actuator/deadletters/groups
                curl URL/actuator/deadletters/replay -H 'Content-Type: application/json' -d '{"exception":"com.example.orders.importer.UnknownProductException"}'
                curl URL/actuator/deadletters/discard -H 'Content-Type: application/json' -d '{"exception":"com.example.orders.importer.InvalidOrderException"}'
                """.replace("URL", address));
    }

    private void await(BooleanSupplier condition) {
        if (!progress.await(condition)) {
            throw new IllegalStateException("This step of the tour did not finish. " + progress);
        }
    }

    /** The poison has a customer of its own, since with hold-key it would hold up all later orders of its key. */
    private static Order books(int quantity) {
        return new Order(UUID.randomUUID().toString(), quantity < 1 ? "alan" : "grace", "book", quantity);
    }
}
