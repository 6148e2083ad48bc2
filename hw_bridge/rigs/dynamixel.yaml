# Two webcams, one wide and one with a long lens, on two Dynamixel servos of the X series or MX(2.0).
# Needs the extra `dynamixel`. `fovsim hw rig bumblebee2` explains more of the fields.
version: 1

height: 1.3          # FILL IN: metres from the floor to where the pan and tilt axes meet
settle_seconds: 0.3  # `fovsim hw check` measures it

# FILL IN. Positions are forward, left and up from the pivot. Range comes from the parallax between the two.
left: {resolution: [640, 480], fov_deg: 70, position: [0, 0.05, 0.04]}
right: null
tele: {resolution: [640, 480], fov_deg: 8, position: [0, -0.05, 0.04]}
# calibration: {left: calibration/left.yaml}

# FILL IN the limits that the brackets and cables allow; those stored in a servo narrow them further.
# The speed and acceleration become each servo's profile. The other two keys serve only the simulated twin.
pan: {min_deg: -150, max_deg: 150, speed_deg: 120, acceleration_deg: 430, step_deg: 0.087890625, base_speed_deg: 0.1}
tilt: {min_deg: -45, max_deg: 45, speed_deg: 120, acceleration_deg: 430, step_deg: 0.087890625, base_speed_deg: 0.1}

hardware:
  dynamixel:
    port: /dev/ttyUSB0   # FILL IN from `fovsim hw list`
    baud: 57600          # as from the factory
    pan_id: 1            # every servo comes as 1: change one with DYNAMIXEL Wizard
    tilt_id: 2
    pan_sign: 1          # 1 if rising positions turn left; `fovsim hw check` finds both signs
    tilt_sign: 1         # 1 if they look up
    pan_zero_deg: 0      # from the middle position, 2048, to where the cameras face forward and level
    tilt_zero_deg: 0
    tolerance_deg: 1     # how far from its goal a loaded servo may stop; frames carry the measured angles
    jitter_deg: 0.1      # how much its readings may differ at rest: one step
    reply_seconds: 0.1   # the deadlines for one reply,
    recovery_seconds: 3  # and for retrying one exchange
  left: {driver: opencv, device: 0, fourcc: MJPG}  # FILL IN both; `fovsim hw rig webcams` explains their keys
  tele: {driver: opencv, device: 2, fourcc: MJPG}
