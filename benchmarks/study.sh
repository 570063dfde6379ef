#!/bin/sh
# Every experiment behind docs/study.md. Usage: sh benchmarks/study.sh DATA OUTPUT
set -eu
data=$1 out=$2
yale=$data/study/Yale_64x64.mat orl=$data/study/ORL_64x64.mat pie=$out/PIE.mat

run() { name=$1; shift; echo "== $name"; facevote study "$@" -o "$out/$name"; }
both() { name=$1; shift; run "$name" "$yale" "$orl" --train 2 --train 5 "$@"; }

both compare --experiment compare
both paper --paper
mkdir -p "$out"
for set in PIE YaleB; do python -m benchmarks.later_half "$data/study/${set}_32x32.mat" "$out/$set.mat"; done
run pie "$pie" --experiment compare --splits 4
run pie-coarser "$pie" --experiment compare --splits 4 --grid 6 --vote soft
run suspects "$yale" "$orl" --train 2 --experiment suspects
run side-light "$out/YaleB.mat" --train 2 --train 5 --experiment weightings --grid 16 --splits 20
run nonlinear "$yale" "$orl" "$data/study/umist" --train 2 --train 5 --experiment nonlinear --splits 10
both eta --experiment eta --splits 5
both maps --experiment maps --splits 5
run stability "$yale" "$orl" --experiment stability --splits 5
run locality "$data/study/orl" "$data/study/umist" --together --size 50 --experiment locality
run leave-one-out "$yale" --experiment leave-one-out
run pictures "$yale" --experiment pictures
run rejection "$orl" --experiment rejection
run finder "$orl" --experiment finder --photos "$data/imm"
both grids --experiment grids --splits 2
both weightings --experiment weightings --method slpp --splits 3
