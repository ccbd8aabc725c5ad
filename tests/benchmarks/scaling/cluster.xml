<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <!-- A message keeps its sender busy for 3 us and 1.28 ns a byte, which is a sixteenth of a
         100 Gb/s link. Then it has arrived. SimGrid's shared links are too slow for 1,024 ranks. -->
    <prop id="smpi/ois" value="0:3e-6:1.28e-9"/>
    <prop id="network/model" value="Constant"/>
    <prop id="network/latency-factor" value="0"/>
    <prop id="smpi/send-is-detached-thresh" value="0"/>

    <!-- The usual algorithms for short messages, in log2(ranks) steps. -->
    <prop id="smpi/allreduce" value="rdb"/>
    <prop id="smpi/allgatherv" value="ompi_bruck"/>
    <prop id="smpi/alltoall" value="bruck"/>

    <!-- SimulatedTeam charges for computing and for polling. -->
    <prop id="smpi/simulate-computation" value="no"/>
    <prop id="smpi/iprobe" value="0"/>
    <prop id="smpi/test" value="0"/>
  </config>

  <!-- Every pair of ranks is equally far apart, so one host stands for all nodes. -->
  <zone id="cluster" routing="None">
    <host id="cores" speed="1Gf"/>
  </zone>
</platform>
