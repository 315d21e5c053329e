// Package guard turns the mistakes of a caller's own code into errors.
package guard

import (
	"context"
	"errors"
	"fmt"
)

// Call runs code that a user supplied, and reports its panic as an error.
func Call(what string, do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s panicked: %v", what, cause)
		}
	}()
	return do()
}

// Ended returns why a context has ended, or nil while it lasts.
func Ended(ctx context.Context) error {
	if ctx == nil {
		return errors.New("the context is nil; pass context.Background()")
	}
	return context.Cause(ctx)
}
