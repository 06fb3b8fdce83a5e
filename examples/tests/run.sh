#!/bin/sh
# Runs every example. Most check their own answers.
# shellcheck source=packaging/tests/harness.sh
. packaging/tests/harness.sh
PATH=$root/build/examples:$PATH
filters=$root/examples/frame_filters.cl

expect 0 "Bin 50 is 500.000" legacy
expect 0 "Bin 50 is 500.000" legacy_dlopen
expect 0 "96x80 cells" poisson
expect 0 "x +23, y -9" registration
expect 0 "pyramid-2.pgm: 76x57" image_filters
expect 0 "76x57 " print_pgm pyramid-2.pgm
expect 1 "is 76x57, but blur.pgm is 301x225" registration blur.pgm pyramid-2.pgm

sox -R -r 16000 -n -b 16 16.wav synth 3000s sine 1000 vol 0.5
sox 16.wav -e float float.wav
sox 16.wav -b 24 24-opposed.wav remix 1 1i
sox 16.wav empty.wav trim 0 0
for sound in 16 float 24-opposed; do
    expect 0 "24x513, loudest at 1000 Hz with -6 dB" spectrogram $sound.wav $sound.png
done
expect 0 PNG head -c 4 float.png
expect 1 "holds no samples" spectrogram empty.wav out.png
expect 1 "blur.pgm: " spectrogram blur.pgm out.png
expect 1 "absent/out.png: " spectrogram 16.wav absent/out.png

# Two frames of 4x2 with letters for grey levels. At this size a blur leaves only each frame's mean.
printf ACACCACAmmmmqqqq >detail.raw
printf XXXXXXXXbbbbdddd >shapes.raw
expect 0 BBBBBBBBoooooooo frame_filter 4x2 "$filters" blur <detail.raw
expect 0 WYWYYWYWaaaaeeee frame_filter 4x2 "$filters" hybrid detail.raw - <shapes.raw
printf ACACCACAmmm >short.raw
expect 1 "short.raw: ends 3 bytes into a frame of 8" frame_filter 4x2 "$filters" blur short.raw
expect 1 "cannot use hybrid with 0 further inputs" frame_filter 4x2 "$filters" hybrid detail.raw
expect 1 "absent.cl: No such file" frame_filter 4x2 absent.cl blur
expect 1 "not a frame size" frame_filter 4x0 "$filters" blur

# read_pgm STATUS TEXT CONTENTS
read_pgm() {
    printf '%b' "$3" >picture.pgm
    expect "$1" "$2" print_pgm picture.pgm
}
read_pgm 0 "2x1 10 35" 'P5\n# a comment\n2 1\n255\n\n#'
read_pgm 0 "2x1 10 35" 'P5 2 1 255\r\n#'
read_pgm 0 "2x1 65 66" 'P5\r\n2 1\r\n255\r\nAB'
read_pgm 0 "2x1 65 66" 'P5 2#width\n1 255#white\nAB\nP5 1 1 255 C'
read_pgm 0 "2x1 1 255" 'P5 2 1 65535\n\0001\0001\0377\0377'
read_pgm 0 "3x1 0 119 255" '\0357\0273\0277P2\r\n3 1\r\n15\r\n0\t007 # row\r\n15'
read_pgm 1 "is empty" ''
read_pgm 1 "not a grey PGM" 'P6 1 1 255\nRGB'
read_pgm 1 "UTF-16" '\0377\0376P\00002\0000'
read_pgm 1 'the height is "-1"' 'P5 2 -1 255\nAB'
read_pgm 1 "cut short by 1 bytes" 'P5 2 1 255\nA'
read_pgm 1 "cannot hold 900000x900000 pixels" 'P5 900000 900000 255\nA'
read_pgm 1 "copied as text" 'P5\r\n2 1\r\n255\r\nA\r\n'
read_pgm 1 "more than the 2x1 pixels" 'P2 2 1 255 1 2 3'
read_pgm 1 'a pixel is "16", not a number from 0 to 15' 'P2 2 1 15 1 16'
read_pgm 1 "ends where a pixel should be" 'P2 2 1 15 1'
finish
