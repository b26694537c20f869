generated += custom_target(
  input: 'objects.proto',
  output: ['objects.pb.cc', 'objects.pb.h'],
  command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--cpp_out=@OUTDIR@', '@INPUT@'],
)
