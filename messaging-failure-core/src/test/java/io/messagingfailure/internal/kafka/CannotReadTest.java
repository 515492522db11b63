package io.messagingfailure.internal.kafka;

import static io.messagingfailure.internal.kafka.Reader.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.internal.kafka.publish.KafkaBroker;
import io.messagingfailure.internal.relay.Broker;
import io.messagingfailure.internal.relay.OutboxRow;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.local.LocalKafka;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestKafka;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import javax.net.ssl.SSLServerSocketFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A feed that cannot read says why, and reads again by itself once the cause is mended. */
@Execution(CONCURRENT)
@Tag(Suite.SLOW)
class CannotReadTest {

    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    private static LocalKafka secured;
    private static Admin admin;

    @BeforeAll
    static void startSecuredBroker() {
        secured = LocalKafka.start(Map.of(
                "listener.security.protocol.map", "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                "inter.broker.listener.name", "PLAINTEXT",
                "sasl.enabled.mechanisms", "PLAIN",
                "sasl.mechanism.inter.broker.protocol", "PLAIN",
                "listener.name.plaintext.plain.sasl.jaas.config",
                        LOGIN + "username=admin password=right user_admin=right user_app=right;",
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users", "User:admin;User:ANONYMOUS"));
        admin = Admin.create(login("admin", "right"));
    }

    @AfterAll
    static void stopSecuredBroker() {
        admin.close();
        secured.close();
    }

    @Test
    void aMisspeltTopicIsNamedWhileTheOthersFlowAndTheLagIsUnknown() {
        String topic = TestKafka.newTopic("topic", 1);
        String misspelt = TestKafka.uniqueName("misspelt");
        try (Reader reader =
                Reader.of(topic, misspelt).with("heartbeat.interval.ms=200").start()) {
            reader.awaitObstacle(misspelt, "does not exist");
            assertThat(reader.topics.ranges(reader.handler)).failsWithin(ofSeconds(20));
            TestKafka.send(topic, null, "A");
            reader.until(() -> assertThat(reader.values).contains("A"));

            TestKafka.broker().createTopic(misspelt, 1);
            TestKafka.send(misspelt, null, "B");
            reader.awaitReading("B");
        }
    }

    @Test
    void theOutboxLogsInAsTheApplicationAndTakesAForbiddenTopicForNoFaultOfTheRecord() {
        OutboxRow row = new OutboxRow(
                1,
                0,
                1,
                new OutgoingRecord(TestKafka.uniqueName("forbidden"), null, null, null, null, List.of(), null));
        try (KafkaBroker broker = new KafkaBroker(() -> new HashMap<>(login("app", "right")), Clock.systemUTC())) {
            Broker.Receipt receipt = broker.publish(List.of(row)).join();

            assertThat(receipt.refused()).isFalse();
            assertThat(receipt.error().type()).endsWith("AuthorizationException");
        }
    }

    @Test
    void aPatternThatMatchesNothingIsNamedAndTheLagIsUnknown() {
        String topic = TestKafka.uniqueName("later");
        try (Reader reader = Reader.of(Pattern.compile(topic + "x?"))
                .with("metadata.max.age.ms=200")
                .start()) {
            reader.awaitObstacle(topic + "x?", "matches");
            assertThat(reader.topics.ranges(reader.handler)).failsWithin(ofSeconds(20));

            TestKafka.broker().createTopic(topic, 1);
            TestKafka.send(topic, null, "A");
            reader.awaitReading("A");
        }
    }

    @ParameterizedTest
    @CsvSource({"classic,false", "consumer,false", "classic,true"})
    void aTopicThatMayNotBeReadIsNamed(String protocol, boolean mayDescribe) throws Exception {
        String topic = securedTopic();
        try (Reader reader = asApp(topic, "right").with("group.protocol=" + protocol)) {
            allow(READ, GROUP, reader.handler.group());
            if (mayDescribe) {
                allow(DESCRIBE, TOPIC, topic);
            }
            sendSecured(topic, "A");
            reader.start().awaitObstacle("TopicAuthorizationException", topic);

            allow(READ, TOPIC, topic);
            reader.awaitReading("A");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"heartbeat.interval.ms=200", "group.protocol=consumer"})
    void readingGoesOnOnceTheRightsOnTheGroupAreBack(String protocol) throws Exception {
        String topic = securedTopic();
        try (Reader reader = asApp(topic, "right").with(protocol)) {
            if (!protocol.startsWith("group")) {
                reader.with("session.timeout.ms=3000");
            }
            allow(READ, TOPIC, topic);
            AclBinding right = allow(READ, GROUP, reader.handler.group());
            sendSecured(topic, "A");
            reader.start().awaitReading("A");

            admin.deleteAcls(List.of(right.toFilter())).all().get();
            reader.awaitObstacle("GroupAuthorizationException");

            allow(READ, GROUP, reader.handler.group());
            sendSecured(topic, "B");
            reader.awaitReading("B");
        }
    }

    @Test
    void aWrongPasswordIsNamedAndNotQuoted() {
        try (Reader reader = asApp("topic", "hunter2").start()) {
            reader.awaitObstacle("SaslAuthenticationException");

            assertThat(reader.source.obstacle()).doesNotContain("hunter2");
        }
    }

    @Test
    void aFailedTlsHandshakeIsNamed() throws IOException {
        // It has no certificate.
        try (ServerSocket server = SSLServerSocketFactory.getDefault()
                        .createServerSocket(0, 50, InetAddress.getLoopbackAddress());
                Reader reader = Reader.of("topic")) {
            new Thread(() -> shakeHands(server)).start();
            reader.with("bootstrap.servers=127.0.0.1:" + server.getLocalPort(), "security.protocol=SSL");

            reader.start().awaitObstacle("SslAuthenticationException");
        }
    }

    private static void shakeHands(ServerSocket server) {
        while (!server.isClosed()) {
            try (Socket client = server.accept()) {
                client.getInputStream().readAllBytes();
            } catch (IOException expected) {
                // The handshake has failed.
            }
        }
    }

    @Test
    void aBrokerThatIsDownIsNamed() {
        try (LocalKafka kafka = LocalKafka.start();
                Reader reader = Reader.of("topic")
                        .with("bootstrap.servers=" + kafka.bootstrapServers(), "default.api.timeout.ms=1500")) {
            kafka.createTopic("topic", 1);
            send(reader.config, "topic", "A");
            reader.start().awaitReading("A");

            kafka.stop();
            reader.awaitObstacle("No broker answers", kafka.bootstrapServers());

            kafka.startAgain();
            send(Map.of("bootstrap.servers", kafka.bootstrapServers()), "topic", "B");
            reader.awaitReading("B");
        }
    }

    @Test
    void aPartitionWithNoLeaderIsNamedWhileTheOthersFlow() throws Exception {
        try (LocalKafka first = LocalKafka.start();
                Admin cluster = Admin.create(Map.of("bootstrap.servers", first.bootstrapServers()));
                LocalKafka second = addBroker(cluster);
                Reader reader = Reader.of("topic")
                        .with("bootstrap.servers=" + first.bootstrapServers(), "default.api.timeout.ms=1500")) {
            cluster.createTopics(List.of(new NewTopic("topic", Map.of(0, List.of(1), 1, List.of(2)))))
                    .all()
                    .get();
            reader.start()
                    .until(() -> assertThat(cluster.listConsumerGroupOffsets(reader.handler.group())
                                    .partitionsToOffsetAndMetadata()
                                    .get())
                            .hasSize(2));

            second.stop();
            reader.awaitObstacle("topic-1 has no leader");

            send(Map.of("bootstrap.servers", first.bootstrapServers()), "topic", "A");
            reader.until(() -> assertThat(reader.values).contains("A"));
        }
    }

    private static LocalKafka addBroker(Admin cluster) throws Exception {
        // This creates the topic of the groups' offsets, on the first broker.
        cluster.listConsumerGroupOffsets("group").all().get();
        ConfigResource first = new ConfigResource(ConfigResource.Type.BROKER, "1");
        String voters = cluster.describeConfigs(List.of(first))
                .all()
                .get()
                .get(first)
                .get("controller.quorum.voters")
                .value();
        return LocalKafka.start(Map.of(
                "cluster.id", cluster.describeCluster().clusterId().get(),
                "controller.quorum.voters", voters,
                "process.roles", "broker",
                "node.id", "2",
                "listeners", "PLAINTEXT://127.0.0.1:0",
                "advertised.listeners", "PLAINTEXT://127.0.0.1:0"));
    }

    /** To the group, a process that was killed is a member until its session ends. */
    @Test
    void aStaticMemberTriesAgainUntilTheOldSessionHasEnded() {
        String topic = TestKafka.newTopic("topic", 1);
        String[] properties = {"group.protocol=consumer", "group.instance.id=app"};
        TestKafka.send(topic, null, "A");
        try (Reader successor = Reader.of(topic).with(properties)) {
            try (Reader old = new Reader(successor.handler).with(properties).start()) {
                old.awaitReading("A");

                successor.start().awaitObstacle("UnreleasedInstanceIdException");
            }
            successor.awaitReading("A");
        }
    }

    @Test
    void aStaticMemberWhosePlaceWasTakenStopsAndDoesNotTakeItBack() {
        String topic = TestKafka.newTopic("topic", 1);
        String[] properties = {"heartbeat.interval.ms=200", "group.instance.id=app"};
        TestKafka.send(topic, null, "A");
        try (Reader old = Reader.of(topic).with(properties).start();
                Reader successor = new Reader(old.handler).with(properties)) {
            old.awaitReading("A");

            successor.start();

            old.until(() -> assertThat(old.feed.failure()).contains("group.instance.id"));
            successor.awaitReading("A");
        }
    }

    @Test
    void aConsumerWhoseThreadDiesIsReplaced() {
        String topic = TestKafka.newTopic("topic", 1);
        try (Reader reader = Reader.of(topic)) {
            reader.beforePoll = () -> {
                throw new NoClassDefFoundError("a payload");
            };
            reader.start().awaitObstacle("NoClassDefFoundError");
            assertThat(reader.source.obstacle()).doesNotContain("a payload");

            reader.beforePoll = () -> {};
            TestKafka.send(topic, null, "A");
            reader.awaitReading("A");
        }
    }

    @Test
    void aConsumerThatHangsIsNamed() {
        String topic = TestKafka.newTopic("topic", 1);
        CompletableFuture<Boolean> mended = new CompletableFuture<>();
        TestKafka.send(topic, null, "A");
        try (Reader reader = Reader.of(topic).start()) {
            reader.awaitReading("A");
            try {
                reader.beforePoll = mended::join;
                reader.awaitObstacle("has not polled");
            } finally {
                mended.complete(true);
            }

            reader.awaitReading("A");
        }
    }

    @Test
    void aConsumerWhosePollsStayEmptyAlthoughThereAreRecordsIsNamed() {
        String topic = TestKafka.newTopic("topic", 1);
        TestKafka.send(topic, null, "A");
        try (Reader reader = Reader.of(topic).start()) {
            reader.awaitReading("A");
            reader.skipPolls = true;
            long polls = reader.polls.get();
            eventually(() -> assertThat(reader.polls).hasValueGreaterThan(polls));
            TestKafka.send(topic, null, "B");
            reader.awaitObstacle("fetches nothing", topic + "-0");

            reader.skipPolls = false;
            reader.awaitReading("B");
        }
    }

    @Test
    void aGroupThatLetsNobodyJoinIsNamed() {
        String topic = TestKafka.newTopic("topic", 1);
        CompletableFuture<Boolean> mended = new CompletableFuture<>();
        AtomicBoolean hangs = new AtomicBoolean();
        TestKafka.send(topic, null, "A");
        try (Reader other = Reader.of(topic).start();
                Reader reader = new Reader(other.handler)) {
            other.awaitReading("A");
            try {
                other.beforePoll = () -> {
                    hangs.set(true);
                    mended.join();
                };
                eventually(() -> assertThat(hangs).isTrue());

                reader.start().awaitObstacle("has not joined", reader.handler.group());
            } finally {
                other.feed.beginStop();
                mended.complete(true);
                other.feed.stop(false);
            }

            reader.awaitReading("A");
        }
    }

    @ParameterizedTest
    @CsvSource({"heartbeat.interval.ms=200, 1", "group.protocol=consumer, 1", "group.protocol=consumer, 2"})
    void neitherAnIdleConsumerNorOneWithNoPartitionsHasAnObstacleAfterARebalance(String protocol, int partitions) {
        String topic = TestKafka.newTopic("topic", partitions);
        TestKafka.send(topic, null, "A");
        try (Reader first = Reader.of(topic).with(protocol).start();
                Reader second = new Reader(first.handler).with(protocol)) {
            eventually(() -> {
                first.followGroup();
                assertThat(first.source.buffered()).isOne();
            });
            List<Reader> both = List.of(first, second.start());
            eventually(() -> {
                both.forEach(Reader::followGroup);

                ConsumerGroupDescription group = TestKafka.admin()
                        .describeConsumerGroups(List.of(first.handler.group()))
                        .all()
                        .get()
                        .get(first.handler.group());
                assertThat(group.members())
                        .hasSize(2)
                        .filteredOn(
                                member -> !member.assignment().topicPartitions().isEmpty())
                        .hasSize(partitions);
                assertThat(group.groupState()).isEqualTo(GroupState.STABLE);
            });

            for (int seconds = 0; seconds < 70; seconds += 5) {
                for (Reader reader : both) {
                    long polls = reader.polls.get();
                    reader.advance(ofSeconds(5));
                    eventually(() -> assertThat(reader.polls).hasValueGreaterThan(polls));
                    reader.followGroup();
                    assertThat(reader.source.obstacle()).isNull();
                }
            }
        }
    }

    private static Map<String, Object> login(String user, String password) {
        return Map.of(
                "bootstrap.servers",
                secured.bootstrapServers(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                LOGIN + "username=" + user + " password=" + password + ";");
    }

    private static Reader asApp(String topic, String password) {
        Reader reader = Reader.of(topic);
        reader.config.putAll(login("app", password));
        return reader;
    }

    private static String securedTopic() throws Exception {
        String topic = TestKafka.uniqueName("topic");
        admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
        return topic;
    }

    private static AclBinding allow(AclOperation operation, ResourceType type, String name) throws Exception {
        AclBinding right = new AclBinding(
                new ResourcePattern(type, name, PatternType.LITERAL),
                new AccessControlEntry("User:app", "*", operation, AclPermissionType.ALLOW));
        admin.createAcls(List.of(right)).all().get();
        return right;
    }

    private static void sendSecured(String topic, String value) {
        send(login("admin", "right"), topic, value);
    }

    private static void send(Map<String, Object> client, String topic, String value) {
        Map<String, Object> config = new HashMap<>(client);
        config.put("enable.idempotence", false);
        try (var producer = TestKafka.newProducer(config)) {
            assertThat(producer.send(new ProducerRecord<>(topic, 0, null, value.getBytes(UTF_8))))
                    .succeedsWithin(ofSeconds(45));
        }
    }
}
