# make bench-tuning        plans the GPU as a very different one, and shows how much tuning wins back; LIKE picks it
# make bench-verification  what verification adds to planning

.PHONY: bench-tuning bench-verification
LIKE ?= gcn

bench-tuning bench-verification: bench-%: build/stage.stamp $(BENCH)
	bench/tuning/$*.sh $(BENCH) $(if $(filter tuning,$*),build/stage/bin/clfftx $(LIKE))
