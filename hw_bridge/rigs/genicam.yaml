# Three GenICam cameras on an E-series unit. Needs the extra `genicam` and the vendor's producer.
# `fovsim hw rig bumblebee2` explains more of the fields.
version: 1

height: 1.3  # FILL IN: metres from the floor to where the pan and tilt axes meet

# Each resolution must be what the camera delivers. Positions are forward, left and up from the pivot.
left: {resolution: [720, 540], position: [0, 0.06, 0]}
right: {resolution: [720, 540], position: [0, -0.06, 0]}
tele: {resolution: [720, 540], fov_deg: 10.8, position: [0, 0.06, 0.04]}
# calibration: {left: calibration/left.yaml, right: calibration/right.yaml}

pan: {speed_deg: 50}
tilt: {speed_deg: 50}

hardware:
  ptu: {port: "socket://ptu.example:4000"}  # FILL IN
  # A camera with two eyes goes under `stereo` instead. It may deliver them as the two parts of one
  # buffer, side by side, or on two streams.
  left:
    driver: genicam
    producer: Spinnaker_GenTL.cti  # FILL IN: a file on GENICAM_GENTL64_PATH
    serial: "00000001"             # FILL IN; a wrong one makes the error list those found
    skip_frames: 0                 # passed over in each grab, for automatic exposure to adapt
    # streams: [0]                 # of a device with several: which to read, left eye first
    # bayer: RGGB                  # only if the camera reports a wrong tile
    features: &features            # set in this order
      - [TriggerMode, "Off"]
      - [PixelFormat, BayerRG8]    # any 8-bit mono, Bayer or RGB format
      - [Width, 720]               # less than the sensor's is a window: calibrate at this size
      - [Height, 540]
      - [ExposureAuto, "Off"]      # or leave it on, and set skip_frames
      - [ExposureTime, 8000.0]
  right: {driver: genicam, producer: Spinnaker_GenTL.cti, serial: "00000002", features: *features}
  tele: {driver: genicam, producer: Spinnaker_GenTL.cti, serial: "00000003", features: *features}
