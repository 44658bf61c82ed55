project('particles', 'c', default_options: ['c_std=c11'])

cxx2cl = find_program('cxx2cl')

source = custom_target(
  'particles.cl.h',
  input: 'kernels/particles.clpp',
  output: 'particles.cl.h',
  depfile: 'particles.d',
  command: [cxx2cl, '@INPUT@', '-o', '@OUTPUT@', '--embed', 'particles_source', '-MMD', '-MF', '@DEPFILE@'],
)

layout = custom_target(
  'particles_layout.h',
  input: ['kernels/particles.clpp', source],
  output: 'particles_layout.h',
  command: [cxx2cl, 'layout', '@INPUT0@', '-o', '@OUTPUT@'],
)

executable('particles', 'host.c', source, layout, dependencies: dependency('OpenCL'))
