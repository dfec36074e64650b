sphere:
  ball/0: {radius: 0.1, position: [2, 0, 0], padding: 0.01}
  ball/1: {radius: 0.1, position: [3, 0, 0]}
mesh:
  cube: {file_path: cube.stl, link: d, touch_links: [b, c], padding: 0.02}
rules:
- {a: a, b: ball, verdict: allow, b_kind: obstacle}
- {a: cube, b: ball/1, margin: 0.1}
- {a: a, b: b, verdict: forbid}
- {a: b, padding: 0.05, a_kind: link}
