import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * The Kafka Streams DSL. Jackson binds only the fields needed, only the severity is shuffled, and the
 * store's cache folds the updates between commits.
 */
public final class CountJob {
    @JsonIgnoreProperties(ignoreUnknown = true)
    public static final class Eve {
        public String timestamp;
        public String dest_ip;
        public Alert alert;
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    public static final class Alert {
        public int severity;
    }

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ObjectReader EVE = JSON.readerFor(Eve.class);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSxx");
    private static final int SEVERITIES = 3;

    public static void main(String[] arguments) throws IOException {
        JsonNode job = JSON.readTree(new File(arguments[0]));
        Duration window = Duration.ofSeconds(job.get("window_s").asLong());
        Duration grace = Duration.ofSeconds(job.get("grace_s").asLong());

        StreamsBuilder builder = new StreamsBuilder();
        severitiesByZone(builder, job)
            .groupByKey(Grouped.with(Serdes.String(), Serdes.Integer()))
            .windowedBy(TimeWindows.ofSizeAndGrace(window, grace))
            .aggregate(
                () -> new byte[SEVERITIES * Long.BYTES],
                (zone, severity, counts) -> incremented(counts, severity),
                Materialized.with(Serdes.String(), Serdes.ByteArray()))
            .toStream()
            .map(CountJob::row)
            .to(job.get("name").asText() + "-counts", Produced.with(Serdes.String(), Serdes.String()));
        new KafkaStreams(builder.build(), properties(job)).start();
    }

    private static KStream<String, Integer> severitiesByZone(StreamsBuilder builder, JsonNode job) {
        Map<String, String> zones = new HashMap<>();
        job.get("prefixes").properties().forEach(entry -> zones.put(entry.getKey(), entry.getValue().asText()));
        Serde<Eve> serde = Serdes.serdeFrom((topic, eve) -> null, (topic, bytes) -> parse(bytes));
        KStream<String, Eve> alerts = builder.stream(
            job.get("source").asText(),
            Consumed.with(Serdes.String(), serde).withTimestampExtractor((record, previous) ->
                OffsetDateTime.parse(((Eve) record.value()).timestamp, TIME).toInstant().toEpochMilli()));
        if (!job.get("keyed").asBoolean()) {
            alerts = alerts.selectKey((key, eve) -> zones.get(eve.dest_ip.substring(0, eve.dest_ip.lastIndexOf('.'))));
        }
        return alerts.mapValues(eve -> eve.alert.severity);
    }

    private static Eve parse(byte[] bytes) {
        try {
            return EVE.readValue(bytes);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static byte[] incremented(byte[] counts, int severity) {
        ByteBuffer next = ByteBuffer.wrap(counts.clone());
        int at = (severity - 1) * Long.BYTES;
        return next.putLong(at, next.getLong(at) + 1).array();
    }

    private static KeyValue<String, String> row(Windowed<String> zone, byte[] packed) {
        long[] counts = new long[SEVERITIES];
        ByteBuffer.wrap(packed).asLongBuffer().get(counts);
        Map<String, Object> row = Map.of("zone", zone.key(), "start", zone.window().start() / 1000, "counts", counts);
        return KeyValue.pair(zone.key(), JSON.valueToTree(row).toString());
    }

    private static Properties properties(JsonNode job) {
        Properties properties = new Properties();
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, job.get("name").asText());
        properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, job.get("broker").asText());
        properties.put(StreamsConfig.STATE_DIR_CONFIG, job.get("directory").asText() + "/state");
        // Counts leave the cache at a commit, for which the default would wait 30 s.
        properties.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 5000);
        // For throughput: larger batches each way.
        properties.put(StreamsConfig.producerPrefix("batch.size"), 128 * 1024);
        properties.put(StreamsConfig.consumerPrefix("max.partition.fetch.bytes"), 4 * 1024 * 1024);
        return properties;
    }
}
