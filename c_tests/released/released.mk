# make test-released   programs, scripts and names of every release, on today's staged build

.PHONY: test-released
TEST_TARGETS += test-released

test-released: build/stage.stamp
	CC="$(CC)" c_tests/released/run.sh "$(STAGE)"
