// Package nights has only tests. They run the real binary against servers on 127.0.0.1, and kill and starve it.
package nights
