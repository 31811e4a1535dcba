akin_folder(client/rpc USES common PUBLIC akin_api_proto PRIVATE PkgConfig::grpc)
akin_folder(client/collection USES client/rpc PRIVATE PkgConfig::xxhash)
akin_folder(client/players USES client/rpc)
akin_folder(client/mpd USES client/collection client/players
            PRIVATE nlohmann_json::nlohmann_json PkgConfig::mpd)
akin_folder(client/subsonic USES client/collection client/players common/http
            PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::httplib PkgConfig::xxhash)
akin_folder(client/commands USES client/subsonic PUBLIC CLI11::CLI11)

file(GLOB page_files CONFIGURE_DEPENDS ui/page/*)
akin_embed(akin_page_files PageFiles ${CMAKE_CURRENT_SOURCE_DIR}/ui/page ${page_files})

akin_folder(client/ui USES client/players common/http
            PRIVATE akin_page_files Eigen3::Eigen nlohmann_json::nlohmann_json)
akin_folder(client PROGRAM akin USES client/commands client/mpd client/ui)
