# Holzbach and Cheng's task: name the objects in a cluttered room. Twelve classes and four strangers stand or lie
# on the furniture, 1 to 3 m from the head.
version: 1
room: {size: [5.4, 5.2, 2.8], furniture: [8, 10], tables: [3, 4], clutter: [20, 30]}
distractors: {count: [12, 18]}
exhibits: {count: 12, stranger_count: 4, distance: [1, 3]}
