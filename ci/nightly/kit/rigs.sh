# shellcheck shell=bash
# Reads a lab's table of rigs.

die() { echo "error: $*" >&2 && exit 2; }

rigs=()
declare -A card_of shards_of doca_of arguments_of

# read_rigs LAB
# shellcheck disable=SC2034 # the callers read the tables
read_rigs() {
  local table=$1/rigs.txt number=0 line rig card shards doca arguments at
  local name='^[a-z0-9][a-z0-9-]{0,39}$' rule="up to 40 lower-case letters, digits and hyphens"
  [[ -f $table ]] || die "$table is missing; examples/lab shows what a lab's folder holds"
  while IFS= read -r line || [[ $line ]]; do
    at=$table:$((++number)) line=${line%$'\r'} line=${line#$'\xef\xbb\xbf'}
    read -r rig card shards doca arguments <<<"${line%%#*}"
    [[ $rig ]] || continue
    [[ $doca ]] || die "$at: a line needs RIG CARD SHARDS DOCA, and then any arguments"
    [[ $rig =~ $name ]] || die "$at: a rig's name is $rule"
    [[ ! ${doca_of[$rig]:-} ]] || die "$at: $rig is named twice; give each rig one line"
    [[ -f $1/rigs/$rig.toml ]] || die "$at: $1/rigs/$rig.toml is missing; 'doca-hil init' on that machine writes one"
    [[ $card == - || $card =~ $name ]] || die "$at: a card's name is $rule, or - for none"
    [[ $shards =~ ^[1-9][0-9]?$ ]] || die "$at: the number of shards is from 1 to 99"
    [[ $doca == auto || $doca == sim || $doca == /* ]] || die "$at: DOCA is auto, sim or an absolute path"
    [[ $arguments != *[\'\"\\]* ]] || die "$at: arguments are split at blanks, and take no quotes or backslashes"
    rigs+=("$rig")
    card_of[$rig]=$card shards_of[$rig]=$shards doca_of[$rig]=$doca arguments_of[$rig]=$arguments
  done <"$table"
  ((${#rigs[@]})) || die "$table names no rig; add a line for each"
}
