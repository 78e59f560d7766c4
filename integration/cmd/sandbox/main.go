package main

import (
	"context"
	"fmt"

	"berth.dev/berth/integration/internal/program"
)

func main() {
	dir, err := program.Assets(context.Background())
	if err != nil {
		panic(err)
	}
	fmt.Println(dir)
}
