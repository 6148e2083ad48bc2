# The stand-in, as its owner would describe it. Lenses and the baseline come from its camera_info.
version: 1
frame_rate: 10
base: {speed_deg: 90}
pan: {acceleration_deg: 600}
tilt: {acceleration_deg: 600}
hardware:
  ros:
    controller: neck_controller
    pan_joint: neck_yaw
    tilt_joint: neck_pitch
    other_joints: [neck_roll]
    pan_zero_deg: 4.62857
    tilt_sign: -1
    base: {controller: turret_controller, joint: turret}
  stereo:
    driver: ros
    image: /eyes/left/image_raw
    right_image: /eyes/right/image_raw
    camera_info: /eyes/left/camera_info
    right_camera_info: /eyes/right/camera_info
    latency_seconds: 0.05
  tele: {driver: ros, image: /zoom/image_raw/compressed, camera_info: /zoom/camera_info, latency_seconds: 0.05}
