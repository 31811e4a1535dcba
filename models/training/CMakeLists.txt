akin_folder(models/training/files USES models/format PUBLIC akin_training_proto)
akin_folder(models/training/corpus
            USES models/analysis models/audio models/training/files storage/search
            PRIVATE PkgConfig::ffmpeg ${FLITE_LIBRARIES})
akin_folder(models/training/neural USES models/neural models/training/files
            PRIVATE ${LINEAR_LIBRARY} ${SVM_LIBRARY})
akin_folder(models/training/mcrbm USES models/training/corpus)
akin_folder(models/training/embedding USES models/training/corpus models/training/neural)
akin_folder(models/training/genre USES models/training/corpus models/training/neural)
akin_folder(models/training/traits USES models/training/corpus models/training/neural)
akin_folder(models/training/evaluation USES models/training/genre)
akin_folder(models/training/reports USES models/training/evaluation
            PRIVATE nlohmann_json::nlohmann_json PNG::PNG)
akin_folder(models/training PROGRAM akin-train
            USES models/training/embedding models/training/mcrbm models/training/reports
                 models/training/traits
            PUBLIC CLI11::CLI11)
