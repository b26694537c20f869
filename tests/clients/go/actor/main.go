// The Go twin of tests/race/runtimes/actor.py.
package main

import (
	"context"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

type item = map[string]types.AttributeValue

var db = dynamodb.New(dynamodb.Options{
	Region:       "us-east-1",
	BaseEndpoint: aws.String(os.Getenv("AWS_ENDPOINT_URL")),
	Credentials:  credentials.NewStaticCredentialsProvider("dummy", "dummy", ""),
})

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func get(name string) int64 {
	reply, err := db.GetItem(context.Background(), &dynamodb.GetItemInput{
		TableName:      aws.String("things"),
		Key:            item{"id": &types.AttributeValueMemberS{Value: name}},
		ConsistentRead: aws.Bool(true),
	})
	must(err)
	value, err := strconv.ParseInt(reply.Item["v"].(*types.AttributeValueMemberN).Value, 10, 64)
	must(err)
	return value
}

func put(name string, value int64) error {
	_, err := db.PutItem(context.Background(), &dynamodb.PutItemInput{
		TableName: aws.String("things"),
		Item: item{
			"id": &types.AttributeValueMemberS{Value: name},
			"v":  &types.AttributeValueMemberN{Value: strconv.FormatInt(value, 10)},
		},
	})
	return err
}

func main() {
	switch os.Args[1] {
	case "timer":
		later := make(chan error)
		time.AfterFunc(700*time.Millisecond, func() { later <- put("n", get("n")+1) })
		must(put("n", get("n")+1))
		must(<-later)
	case "lease":
		for get("ends") > time.Now().Unix() {
			time.Sleep(time.Minute)
		}
		must(put("taken", time.Now().Unix()))
	case "timed":
		start := time.Now()
		get("n")
		must(put("n", int64(time.Since(start).Seconds())))
		must(put("taken", time.Now().Unix()))
	default:
		_ = put("n", 1)
	}
}
