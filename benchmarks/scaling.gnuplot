# Draws the output of "bin/bench --scaling --ampi FOLDER", given as the file named by the variable "data", as SVG.
set terminal svg size 720,420 background "white" font "sans,13"
set title "One allreduce in place of one double, on two cores"
set xlabel "members"
set ylabel "microseconds"
set logscale xy
set format xy "%.10g"
set xrange [1:500000]
set grid
set key left top
plot for [column=2:4] data using 1:column with linespoints linewidth 2 pointtype 7 title columnheader
