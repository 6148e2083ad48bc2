<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's default of 512 KiB of shared memory cannot hold one frame, and a lost piece costs seconds. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>fovsim_frames</transport_id>
      <type>SHM</type>
      <segment_size>8388608</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="fovsim" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>fovsim_frames</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
