import java.net.URI;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

public class Actor {
  static final DynamoDbClient db =
      DynamoDbClient.builder()
          .endpointOverride(URI.create(System.getenv("AWS_ENDPOINT_URL")))
          .build();

  static long get(String name) {
    var key = Map.of("id", AttributeValue.fromS(name));
    var item = db.getItem(get -> get.tableName("things").key(key).consistentRead(true)).item();
    return Long.parseLong(item.get("v").n());
  }

  static void put(String name, long value) {
    var item = Map.of("id", AttributeValue.fromS(name), "v", AttributeValue.fromN("" + value));
    db.putItem(put -> put.tableName("things").item(item));
  }

  static void increment() {
    put("n", get("n") + 1);
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("timer")) {
      var executor = Executors.newSingleThreadScheduledExecutor();
      var later = executor.schedule(Actor::increment, 700, TimeUnit.MILLISECONDS);
      increment();
      later.get();
      executor.shutdown();
    } else if (arguments[0].equals("lease")) {
      while (get("ends") > Instant.now().getEpochSecond()) {
        Thread.sleep(60_000);
      }
      put("taken", Instant.now().getEpochSecond());
    } else if (arguments[0].equals("timed")) {
      long start = System.nanoTime();
      get("n");
      put("n", TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start));
      put("taken", Instant.now().getEpochSecond());
    } else {
      try {
        put("n", 1);
      } catch (SdkException swallowed) {
        // This is the bug.
      }
    }
  }
}
