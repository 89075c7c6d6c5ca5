# Makes the input files that the manual's examples assume the user already has.
hepcl simulate tracker --pileup 5 -o made
cp made/event000000000-hits.csv hits.csv
gzip <hits.csv >event000021001-hits.csv.gz
hepcl train-gbts made/*-hits.csv -o .
mkdir fill7 fill8
echo '{"beamPosX": 0.1}' >fill7/conditions.json
hepcl triplet hits.csv --preset generic -o seeds.csv
cp seeds.csv acts-seeds.csv
hepcl gbts hits.csv --preset trackml -o seeds.h5

cp -r "$CASES/mahi/run3" base
ln -s base calibration
cp base/digis.csv .
gzip -k digis.csv
mkdir new-gains new-pedestals
cp base/channels.csv new-gains
cp base/channels.csv new-pedestals
hepcl mahi digis.csv --conditions base -o rechits.h5
hepcl convert rechits.h5 -o cmssw.csv
