# Programs find the decoder and the models relative to themselves, so these folders are fixed.
install(TARGETS akin akin-server akin-train DESTINATION bin)
install(TARGETS akin-decoder DESTINATION libexec/akin)
install(DIRECTORY models/shipped/ DESTINATION share/akin/models)
install(FILES proto/akin/v1/akin.proto proto/akin/v1/model.proto DESTINATION share/akin/proto/akin/v1)
install(FILES deploy/akin.service DESTINATION lib/systemd/system)
install(FILES deploy/akin-mpd.service DESTINATION lib/systemd/user)
foreach(program akin akin-server akin-train)
  install(FILES deploy/completion.bash DESTINATION share/bash-completion/completions
          RENAME ${program})
endforeach()
install(FILES CHANGELOG.md README.md DESTINATION share/doc/akin)
install(DIRECTORY docs examples DESTINATION share/doc/akin)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The akin project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "music similarity and genre service")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A gRPC server that finds music that sounds alike and tells its genre,\nwith its client, trainers and models.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${PROJECT_SOURCE_DIR}/deploy/debian/postinst ${PROJECT_SOURCE_DIR}/deploy/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
