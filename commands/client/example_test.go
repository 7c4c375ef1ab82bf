package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"

	"daybook/commands/client"
	"daybook/domain"
)

func Example() {
	// This stand-in for Daybook loses its first answer.
	server := httptest.NewServer(&script{replies: []http.HandlerFunc{hangUp, succeeded}})
	defer server.Close()

	daybook, err := client.New(client.Config{URL: server.URL, APIKey: apiKey})
	if err != nil {
		panic(err)
	}
	result, err := daybook.Create(context.Background(), "order-1042",
		domain.CreatePayment{Amount: 1000, Currency: "USD", Processor: domain.ExternalProcessor})

	if unsure, ok := errors.AsType[*client.UnsureError](err); ok {
		fmt.Println("try again later with the key", unsure.Key)
	} else if err != nil {
		fmt.Println("not paid:", err)
	} else {
		fmt.Println(result.Payment.Status)
	}
	// Output: captured
}
