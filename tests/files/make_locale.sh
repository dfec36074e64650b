#!/bin/sh
# make_locale.sh FOLDER: makes FOLDER/comma, a locale that writes one and a half as 1,5.
cd "$1" || exit 1
{
    printf '<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n'
    for code in $(seq 0 127); do printf '<U%04X> /x%02x\n' "$code" "$code"; done
    printf 'END CHARMAP\n'
} >ascii.map
printf 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n' >comma.definition
# It complains of the categories that are left out, and writes this one all the same.
localedef --force --quiet --charmap=./ascii.map --inputfile=./comma.definition ./comma 2>/dev/null
test -f comma/LC_NUMERIC
