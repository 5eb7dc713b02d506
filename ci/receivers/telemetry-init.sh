#!/bin/sh
# The init entry point of NVIDIA's DTS image, for the stand-in.
exec doca-hil sim dts init
