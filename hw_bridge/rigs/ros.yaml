# A ROS 2 robot that already publishes its cameras and joint states, and runs a joint_trajectory_controller.
# `ros2 topic list` and `ros2 control list_controllers` give the names. docs/robots.md explains every key.
version: 1

height: 1.2     # FILL IN: metres from the floor to where the pan and tilt axes meet
frame_rate: 15  # `fovsim hw check` measures this, the signs below and settle_seconds

# FILL IN. Positions are metres forward, left and up from the pivot. Lenses come from camera_info;
# for a camera without one, give its fov_deg here.
left: {position: [0.05, 0.03, 0.05]}
right: {position: [0.05, -0.03, 0.05]}  # `right: null` if there is no stereo pair
tele: {position: [0.05, 0, 0.1]}

# FILL IN: limits and speeds that the neck allows. Positive pan is left, and positive tilt is up.
pan: {min_deg: -60, max_deg: 60, speed_deg: 60, acceleration_deg: 150}
tilt: {min_deg: -30, max_deg: 30, speed_deg: 60, acceleration_deg: 150}

hardware:
  ros:
    controller: /head_controller  # FILL IN
    pan_joint: head_pan_joint     # FILL IN, as /joint_states names them
    tilt_joint: head_tilt_joint   # FILL IN
    other_joints: []              # any more joints of that controller; they are held where they are
    joint_states: /joint_states
    pan_sign: 1                   # -1 if a positive angle turns the cameras right
    tilt_sign: 1                  # -1 if a positive angle looks down, as it does about a URDF's +y axis
    pan_zero_deg: 0               # the joints' angles when the cameras face forward and level
    tilt_zero_deg: 0
    network: false                # true if the robot is another machine
    simulator: false              # true for Gazebo and the like
    frame: base_footprint         # detections are published in this frame, which lies on the floor
    pivot_xy: [0, 0]              # where the pan axis is in that frame
  # Two cameras that are not stamped together go under `left` and `right` instead, and a lone one under `left`.
  stereo:
    driver: ros
    image: /stereo/left/image_raw  # FILL IN; over a network, add /compressed
    camera_info: /stereo/left/camera_info
    right_image: /stereo/right/image_raw
    right_camera_info: /stereo/right/camera_info
    latency_seconds: 0.15          # from exposure to stamp; raise it if frames show the head still moving
  tele:
    driver: ros
    image: /tele/image_raw         # FILL IN
    camera_info: /tele/camera_info
