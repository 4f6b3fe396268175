echo "score: $1"
